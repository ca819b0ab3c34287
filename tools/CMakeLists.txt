cl2cm_add_folders(session trace case worker diff library)
