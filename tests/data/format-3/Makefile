SPHINXBUILD ?= sphinx-build

.PHONY: html check clean

html:
	$(SPHINXBUILD) -b html -d _build/doctrees . _build/html

check:
	$(SPHINXBUILD) -W -b needs -d _build/doctrees . _build/html

clean:
	rm -rf _build
