weft_add_unit_tests(tune weft_launch)
weft_add_pytest(tune/command test_tune.py LABELS heavy)
