cl2cm_add_folders(system contract session replay_case manifest cm_header)
