load_from:
  - python_module: rffactory.pipelines
