faultline_module(chaos . EXCEPT calibration hunt compare USES cluster LIBRARIES rapidcheck)
faultline_module(hunt hunt USES chaos)
faultline_module(compare compare USES hunt)
faultline_module(calibration calibration USES hunt real)
