from qrig.build.sources import cmake_folders


def sources() -> None:
    """Fetch and patch wolfSSL and libcoap, and print their folders for a build of your own."""
    for variable, folder in cmake_folders().items():
        print(f"{variable}={folder}")
