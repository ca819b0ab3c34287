cl2cm_add_folders(trace worker diff cli)
