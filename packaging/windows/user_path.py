"""`user_path.py add|remove FOLDER`: the setup program's way to change the user's PATH.

NSIS would cut a long PATH short and so destroy it. Python has no such limit.
"""

import sys
import winreg

action, folder = sys.argv[1:]
with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
    try:
        path, form = winreg.QueryValueEx(key, "Path")
    except FileNotFoundError:
        path, form = "", winreg.REG_EXPAND_SZ
    entries = [each for each in path.split(";") if each.lower() != folder.lower()] if path else []
    if action == "add":
        entries.append(folder)
    if entries:
        winreg.SetValueEx(key, "Path", 0, form, ";".join(entries))
    elif path:
        winreg.DeleteValue(key, "Path")
