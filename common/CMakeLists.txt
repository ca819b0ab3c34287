cl2cm_add_folders(system contract storage replay_case manifest cm_header)
