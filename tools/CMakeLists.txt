cl2cm_add_folders(helpers replay_case tally trace observers worker diff check checkup cli)
