weft_add_pytest(docs/text test_text.py LABELS heavy)
weft_add_pytest(docs/commands test_commands.py LABELS heavy)
