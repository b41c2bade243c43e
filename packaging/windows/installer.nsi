; Installs for one user, without administrator rights.
; build_windows.py passes the definitions that this file does not make.

Target ${STUB_TARGET}
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

!include "MUI2.nsh"
!include "FileFunc.nsh"

!define APP_EXECUTABLE "$INSTDIR\${APP_NAME}.exe"
!define PROG_ID "ID3Desk.Project"
!define CLASSES_KEY "Software\Classes"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\ID3Desk"

Name "${APP_NAME}"
OutFile "${SETUP_PATH}"
InstallDir "$LOCALAPPDATA\Programs\${APP_NAME}"
BrandingText "${APP_NAME} ${APP_VERSION}"

VIProductVersion "${APP_VERSION}.0"
VIAddVersionKey "ProductName" "${APP_NAME}"
VIAddVersionKey "FileDescription" "${APP_NAME} Setup"
VIAddVersionKey "FileVersion" "${APP_VERSION}"
VIAddVersionKey "LegalCopyright" "${AUTHORS}"

!define MUI_ICON "${ICON_PATH}"
!define MUI_UNICON "${ICON_PATH}"
!define MUI_WELCOMEPAGE_TEXT "This installs ${APP_NAME} ${APP_VERSION} for you alone. It needs no \
    administrator rights.$\r$\n$\r$\nClick Install to go on."
!define MUI_FINISHPAGE_RUN "${APP_EXECUTABLE}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

; Removes only installed files, never one that the user added to $INSTDIR.
; Deleting a running executable fails, which detects an open app.
!macro RemoveProgram
  retry:
    ClearErrors
    Delete "${APP_EXECUTABLE}"
    IfErrors 0 closed
    MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
        "${APP_NAME} is open. Save your work, close it, and click Retry." /SD IDCANCEL IDRETRY retry
    Abort
  closed:
  Delete "$INSTDIR\id3desk.exe"
  RMDir /r "$INSTDIR\_internal"
!macroend

Section "Install"
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${BUNDLE_FILES}"
  WriteUninstaller "$INSTDIR\Uninstall.exe"
  ; SetOutPath also sets the working directory of the shortcut.
  SetOutPath "$DOCUMENTS"
  CreateShortcut "$SMPROGRAMS\${APP_NAME}.lnk" "${APP_EXECUTABLE}"

  WriteRegStr HKCU "${CLASSES_KEY}\.id3desk" "" "${PROG_ID}"
  WriteRegStr HKCU "${CLASSES_KEY}\${PROG_ID}" "" "${APP_NAME} project"
  WriteRegStr HKCU "${CLASSES_KEY}\${PROG_ID}\DefaultIcon" "" "${APP_EXECUTABLE},0"
  WriteRegStr HKCU "${CLASSES_KEY}\${PROG_ID}\shell\open\command" "" '"${APP_EXECUTABLE}" "%1"'
  ${RefreshShellIcons}

  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayName" "${APP_NAME}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayVersion" "${APP_VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayIcon" "${APP_EXECUTABLE},0"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "Publisher" "${AUTHORS}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\Uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" "QuietUninstallString" '"$INSTDIR\Uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoModify" 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoRepair" 1
  ${GetSize} "$INSTDIR" "/S=0K" $0 $1 $2
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "EstimatedSize" $0
SectionEnd

Section "Uninstall"
  !insertmacro RemoveProgram
  Delete "$INSTDIR\Uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\${APP_NAME}.lnk"
  DeleteRegKey HKCU "${CLASSES_KEY}\.id3desk"
  DeleteRegKey HKCU "${CLASSES_KEY}\${PROG_ID}"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  ${RefreshShellIcons}
SectionEnd
