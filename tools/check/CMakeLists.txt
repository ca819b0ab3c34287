cl2cm_library(cl2cm_check cl2cm_diff)
