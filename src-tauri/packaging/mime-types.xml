<?xml version="1.0" encoding="UTF-8"?>
<!-- The types that Assay opens and the system may not know. It does know Jupyter's. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-assay-session">
    <comment>Assay session</comment>
    <comment xml:lang="zh_CN">Assay 会话</comment>
    <sub-class-of type="application/zip"/>
    <icon name="assay-desktop"/>
    <glob pattern="*.assay"/>
  </mime-type>
  <mime-type type="text/x-r-markdown">
    <comment>R Markdown document</comment>
    <sub-class-of type="text/markdown"/>
    <glob pattern="*.rmd"/>
  </mime-type>
  <mime-type type="text/x-quarto-markdown">
    <comment>Quarto document</comment>
    <sub-class-of type="text/markdown"/>
    <glob pattern="*.qmd"/>
  </mime-type>
</mime-info>
