; Inno Setup 6.3 or later. installers.py defines Version, Bundle, Licence, Icon and FileTypes.

[Setup]
AppId=org.bneditor.bneditor
AppName=bneditor
AppVersion={#Version}
AppPublisher=The bneditor project
DefaultDirName={autopf}\bneditor
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0
ChangesAssociations=yes
ChangesEnvironment=yes
LicenseFile={#Licence}
SetupIconFile={#Icon}
UninstallDisplayIcon={app}\bneditorw.exe
Compression=lzma2
SolidCompression=yes
WizardStyle=modern

[Tasks]
Name: path; Description: "Make the bneditor command available in terminals"

[InstallDelete]
; An upgrade must not leave an older release's libraries behind.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Bundle}\*"; DestDir: "{app}"; Flags: ignoreversion recursesubdirs

[Icons]
Name: "{autoprograms}\bneditor"; Filename: "{app}\bneditorw.exe"

[Registry]
#include FileTypes

[Run]
Filename: "{app}\bneditorw.exe"; Description: "Start bneditor"; Flags: nowait postinstall skipifsilent

[Code]
procedure SetOnPath(Wanted: Boolean);
var
  Path, Entry: String;
  At: Integer;
begin
  if not RegQueryStringValue(HKCU, 'Environment', 'Path', Path) then
    Path := '';
  Entry := ';' + ExpandConstant('{app}');
  At := Pos(Uppercase(Entry) + ';', Uppercase(Path) + ';');
  if Wanted = (At > 0) then
    Exit;
  if Wanted then
    Path := Path + Entry
  else
    Delete(Path, At, Length(Entry));
  RegWriteExpandStringValue(HKCU, 'Environment', 'Path', Path);
end;

procedure CurStepChanged(CurStep: TSetupStep);
begin
  if CurStep = ssPostInstall then
    SetOnPath(WizardIsTaskSelected('path'));
end;

procedure CurUninstallStepChanged(CurUninstallStep: TUninstallStep);
begin
  if CurUninstallStep = usPostUninstall then
    SetOnPath(False);
end;
