cl2cm_add_folders(tally trace observers worker diff cli)
