# ThreadSanitizer takes long to start each of these many jobs, and few have a second thread.
if(NOT WEFT_SANITIZE STREQUAL thread)
  weft_add_pytest(diagnose/corpus test_corpus.py)
endif()
weft_add_pytest(diagnose/corpus_elsewhere test_corpus_elsewhere.py LABELS heavy)
