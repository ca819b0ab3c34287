cl2cm_library(cl2cm_devices cl2cm_ir)
