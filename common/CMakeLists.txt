cl2cm_add_folders(system contract gpu_binary storage survey manifest cm_header)
