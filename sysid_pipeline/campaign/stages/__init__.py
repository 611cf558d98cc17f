"""One module for each stage. Stages talk only through the files that dvc.yaml lists."""
