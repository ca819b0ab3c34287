cl2cm_add_folders(system contract gpu_binary storage replay_case manifest cm_header)
