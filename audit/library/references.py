"""The meshes, textures and other files that an MJCF document names."""

from collections.abc import Iterable

from audit.mjcf.asset_paths import AssetPaths
from audit.mjcf.document import Document


def missing_files(documents: Iterable[Document], paths: AssetPaths) -> dict[str, str]:
    """From where MuJoCo expects each absent file to its name as written."""
    missing = {}
    for document in documents:
        meshes, textures = (document.files(name, paths) for name in ("meshdir", "texturedir"))
        for element in document.root.iterfind("asset/*"):
            find = textures if element.tag == "texture" else meshes
            # A cube texture has `fileup`, `fileleft` and so on. A model is a document of its own.
            for key, file in element.items() if element.tag != "model" else ():
                if key.startswith("file") and file and not paths.note(path := find(element, key)):
                    missing[path] = file
    return missing
