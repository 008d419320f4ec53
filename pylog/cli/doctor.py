"""`pylog doctor`."""

import typer


def doctor() -> None:
    """Check the installation and the settings, and tell how to fix each problem."""
    from pylog.cli.checks import installation, settings
    from pylog.reader.escapes import for_screen

    problems = 0
    for title, check in {
        "Versions": installation.versions,
        "Compiler": installation.compiler,
        "PyTorch": installation.torch_hook,
        "Operator runtime": installation.runtime,
        "Devices": installation.devices,
        "Settings": settings.variables,
        "Trial write": settings.trial_write,
    }.items():
        print(title, flush=True)
        for finding in check():
            print(f"  {finding.subject:24} {for_screen(finding.state)}")
            if finding.fix:
                problems += 1
                print(f"  {'':24} PROBLEM. Fix: {for_screen(finding.fix)}")
    print(f"\nProblems: {problems or 'none'}")
    raise typer.Exit(1 if problems else 0)
