cl2cm_add_folders(system contract storage session replay_case manifest cm_header)
