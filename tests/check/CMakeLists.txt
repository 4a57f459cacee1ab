weft_add_unit_tests(check weft_check)
