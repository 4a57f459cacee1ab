weft_add_pytest(bench/sweeps test_sweeps.py LABELS heavy)
