cl2cm_add_folders(system contract gpu_binary storage survey manifest variants cm_header)
