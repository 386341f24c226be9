; The Windows setup program. It writes only to the user's own folders and registry.
; for_windows.py defines VERSION, RUNTIME, WORK, OUTPUT and KILOBYTES.

Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID zlib  ; LZMA is smaller, but takes many minutes to build

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\BayesDesk"
!define CLASSES "Software\Classes"
!define FILE_TYPE "BayesDesk.Project"
!define PROGRAM "$INSTDIR\BayesDesk.exe"
; Exit codes, which docs/installing.md lists.
!define IN_USE 3
!define WINDOWS_TOO_OLD 4

Name "BayesDesk"
OutFile "${OUTPUT}"
BrandingText "BayesDesk ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\BayesDesk"
InstallDirRegKey HKCU "${ENTRY}" "InstallLocation"  ; an upgrade goes where the last one went
AllowSkipFiles off

VIProductVersion "${VERSION}.0"
VIAddVersionKey "ProductName" "BayesDesk"
VIAddVersionKey "FileDescription" "BayesDesk setup"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "LegalCopyright" "The BayesDesk developers"

!define MUI_ICON "${WORK}/bayesdesk.ico"
!define MUI_UNICON "${WORK}/bayesdesk.ico"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${WORK}/side.bmp"
!define MUI_WELCOMEPAGE_TITLE "Install BayesDesk ${VERSION}"
!define MUI_WELCOMEPAGE_TEXT "Bayesian analysis for clinicians.$\n$\nBayesDesk is installed for \
    you alone. It needs no administrator's password and no internet connection.$\n$\nAn earlier \
    version is replaced. Your projects and settings are kept."
!define MUI_FINISHPAGE_TITLE "BayesDesk is ready"
!define MUI_FINISHPAGE_TEXT "You will find it in the Start menu. Press F1 in it for the manual."
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!define MUI_FINISHPAGE_RUN_TEXT "Open BayesDesk now"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "BayesDesk will be removed. Your projects and settings are kept."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Replacing files under a running BayesDesk could cost unsaved work.
; A program that is running cannot be opened for writing.
!macro WaitUntilClosed program
    ${DoWhile} ${FileExists} "${program}"
        ClearErrors
        FileOpen $0 "${program}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL "BayesDesk is open. Save your work and close \
                it, then choose Retry." /SD IDCANCEL IDRETRY`
            SetErrorLevel ${IN_USE}
            Quit
        ${EndIf}
    ${Loop}
!macroend

!macro ChangePath action
    nsExec::Exec '"$INSTDIR\${RUNTIME}\pythonw.exe" -I -B "$INSTDIR\${RUNTIME}\user_path.py" \
        ${action} "$INSTDIR\bin"'
    Pop $0
    ${If} $0 != 0
        DetailPrint "The PATH could not be changed. Only the bayesdesk command needs it."
    ${EndIf}
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
!macroend

!macro RefreshFileTypes
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Function .onInit
    ${IfNot} ${AtLeastWin10}
        MessageBox MB_ICONSTOP "BayesDesk needs Windows 10 or later." /SD IDOK
        SetErrorLevel ${WINDOWS_TOO_OLD}
        Quit
    ${EndIf}
FunctionEnd

Section
    !insertmacro WaitUntilClosed "${PROGRAM}"
    !insertmacro WaitUntilClosed "$INSTDIR\bin\bayesdesk.exe"
    DetailPrint "Copying files…"
    SetDetailsPrint none  ; listing thousands of files takes longer than copying them
    RMDir /r "$INSTDIR\${RUNTIME}"  ; no file of an earlier version may be left to be imported
    SetOutPath "$INSTDIR"
    File /r "${WORK}/BayesDesk/*"
    File "/oname=${RUNTIME}\user_path.py" "user_path.py"
    WriteUninstaller "$INSTDIR\Uninstall.exe"
    SetDetailsPrint both

    CreateShortcut "$SMPROGRAMS\BayesDesk.lnk" "${PROGRAM}"
    WriteRegStr HKCU "${CLASSES}\.bayesdesk" "" "${FILE_TYPE}"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}" "" "BayesDesk project"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\DefaultIcon" "" "${PROGRAM},0"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\shell\open\command" "" '"${PROGRAM}" "%1"'
    !insertmacro RefreshFileTypes
    !insertmacro ChangePath add

    WriteRegStr HKCU "${ENTRY}" "DisplayName" "BayesDesk"
    WriteRegStr HKCU "${ENTRY}" "DisplayVersion" "${VERSION}"
    WriteRegStr HKCU "${ENTRY}" "DisplayIcon" "${PROGRAM}"
    WriteRegStr HKCU "${ENTRY}" "Publisher" "The BayesDesk developers"
    WriteRegStr HKCU "${ENTRY}" "InstallLocation" "$INSTDIR"
    WriteRegStr HKCU "${ENTRY}" "UninstallString" '"$INSTDIR\Uninstall.exe"'
    WriteRegStr HKCU "${ENTRY}" "QuietUninstallString" '"$INSTDIR\Uninstall.exe" /S'
    WriteRegDWORD HKCU "${ENTRY}" "EstimatedSize" ${KILOBYTES}
    WriteRegDWORD HKCU "${ENTRY}" "NoModify" 1
    WriteRegDWORD HKCU "${ENTRY}" "NoRepair" 1
SectionEnd

Section Uninstall
    !insertmacro WaitUntilClosed "${PROGRAM}"
    !insertmacro WaitUntilClosed "$INSTDIR\bin\bayesdesk.exe"
    !insertmacro ChangePath remove
    Delete "$SMPROGRAMS\BayesDesk.lnk"
    DeleteRegKey HKCU "${CLASSES}\.bayesdesk"
    DeleteRegKey HKCU "${CLASSES}\${FILE_TYPE}"
    !insertmacro RefreshFileTypes

    DetailPrint "Removing files…"
    SetDetailsPrint none
    ; Each by name: a project may have been saved in this folder.
    RMDir /r "$INSTDIR\${RUNTIME}"
    Delete "${PROGRAM}"
    Delete "$INSTDIR\bin\bayesdesk.exe"
    Delete "$INSTDIR\THIRD-PARTY-NOTICES.txt"
    Delete "$INSTDIR\Uninstall.exe"
    RMDir "$INSTDIR\bin"
    RMDir "$INSTDIR"
    DeleteRegKey HKCU "${ENTRY}"
SectionEnd
