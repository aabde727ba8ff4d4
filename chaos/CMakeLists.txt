faultline_module(chaos . EXCEPT hunt USES cluster LIBRARIES rapidcheck)
faultline_module(hunt hunt USES chaos)
