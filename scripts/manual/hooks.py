"""MkDocs' hooks. They add the README as the first page, the operator reference, and the files
outside docs/ that pages link to. So a link is written as the repository has it, and works in both.
"""

import posixpath
import re
from pathlib import Path

import reference
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).parents[2]
HOME = "README.md"
RELATIVE_LINK = re.compile(r"(?<=\]\()(?![a-z]+:)[^)#\s]+(?=[)#])")
CODE = re.compile(r"(^```.*?^```|`[^`\n]+`)", re.MULTILINE | re.DOTALL)
LANGUAGES = {".h": "c", ".cu": "cuda", ".py": "python"}


def place_in_site(path):
    if path == HOME:
        return "index.md"
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    # MkDocs leaves out what is hidden.
    return f"source/{path.removesuffix('.md').lstrip('.')}.md"


def as_markdown(path):
    file = ROOT / path
    if file.is_dir():
        names = sorted(each.name for each in file.iterdir() if each.name != "__pycache__")
        return f"# {path}\n\n" + "".join(f"- [`{name}`]({file.name}/{name})\n" for name in names)
    text = file.read_text(encoding="utf-8")
    if file.suffix == ".md":
        return text
    return f"# {path}\n\n```{LANGUAGES.get(file.suffix, file.suffix[1:])}\n{text}```\n"


def relink(path, linked):
    """A page's text, with the site's links. Their targets are appended to `linked`."""

    def move(link):
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link[0]))
        if not (ROOT / target).exists():
            raise PluginError(f"{path} links to {target}, which does not exist")
        linked.append(target)
        return posixpath.relpath(place_in_site(target), posixpath.dirname(place_in_site(path)))

    parts = CODE.split(as_markdown(path))
    parts[::2] = [RELATIVE_LINK.sub(move, prose) for prose in parts[::2]]
    return "".join(parts)


def on_files(files, config):
    waiting = [HOME, *(f"docs/{file.src_uri}" for file in files.documentation_pages())]
    done = set()
    while waiting:
        path = waiting.pop()
        is_manual = path.startswith("docs/")
        if path in done or (is_manual and not path.endswith(".md")):
            continue
        done.add(path)
        text = relink(path, waiting)
        if is_manual:
            files.get_file_from_path(place_in_site(path)).content_string = text
        else:
            listed = InclusionLevel.INCLUDED if path == HOME else InclusionLevel.NOT_IN_NAV
            files.append(
                File.generated(config, place_in_site(path), content=text, inclusion=listed)
            )
    for path, content in reference.files():
        listed = InclusionLevel.INCLUDED if path == reference.INDEX else InclusionLevel.NOT_IN_NAV
        files.append(File.generated(config, path, content=content, inclusion=listed))
    return files
