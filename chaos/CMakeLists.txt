faultline_module(chaos . USES cluster)
