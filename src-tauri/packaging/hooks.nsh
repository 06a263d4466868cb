; What the Windows installer does besides Tauri's own steps.

; Tauri's default place is Assay's data folder, since Windows ignores case.
!macro NSIS_HOOK_PREINSTALL
  ${If} $INSTDIR == "$LOCALAPPDATA\Assay"
    StrCpy $INSTDIR "$LOCALAPPDATA\Programs\Assay"
    SetOutPath $INSTDIR
  ${EndIf}
!macroend

; Offers Assay under "Open with" for notebooks. A file association would take them from the user's own editor.
!macro NSIS_HOOK_POSTINSTALL
  WriteRegStr SHCTX "Software\Classes\Assay.Notebook" "" "Notebook"
  WriteRegStr SHCTX "Software\Classes\Assay.Notebook\shell\open\command" "" '"$INSTDIR\${MAINBINARYNAME}.exe" "%1"'
  WriteRegStr SHCTX "Software\Classes\.ipynb\OpenWithProgids" "Assay.Notebook" ""
  WriteRegStr SHCTX "Software\Classes\.Rmd\OpenWithProgids" "Assay.Notebook" ""
  WriteRegStr SHCTX "Software\Classes\.qmd\OpenWithProgids" "Assay.Notebook" ""
!macroend

!macro NSIS_HOOK_POSTUNINSTALL
  DeleteRegValue SHCTX "Software\Classes\.ipynb\OpenWithProgids" "Assay.Notebook"
  DeleteRegValue SHCTX "Software\Classes\.Rmd\OpenWithProgids" "Assay.Notebook"
  DeleteRegValue SHCTX "Software\Classes\.qmd\OpenWithProgids" "Assay.Notebook"
  DeleteRegKey SHCTX "Software\Classes\Assay.Notebook"
!macroend
