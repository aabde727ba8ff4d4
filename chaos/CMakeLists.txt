faultline_module(chaos . USES cluster LIBRARIES rapidcheck)
