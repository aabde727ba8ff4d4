faultline_module(chaos . USES model)
