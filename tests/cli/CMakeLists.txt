weft_add_pytest(cli/wrapper test_wrapper.py)
weft_add_pytest(cli/installed test_installed.py LABELS heavy)
weft_add_pytest(cli/packages test_packages.py LABELS heavy)
