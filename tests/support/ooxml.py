"""A workbook or a Word document against the schemas of Office Open XML, since the tests have no Office to open it."""

import posixpath
import zipfile
from functools import cache
from urllib.parse import unquote

from helpers import shared
from lxml import etree

_XSD = "http://www.w3.org/2001/XMLSchema"
_XML = "http://www.w3.org/XML/1998/namespace"
_COMPATIBILITY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006/"  # whose schemas are not among ours
_SPACE = f'<schema xmlns="{_XSD}" targetNamespace="{_XML}"><attribute name="space"/></schema>'


class _XmlNamespace(etree.Resolver):
    """The schemas import it without saying from where."""

    def resolve(self, url, _, context):
        return self.resolve_string(_SPACE, context) if url.endswith("xml-namespace.xsd") else None


@cache
def _schema():
    """All of them as one, since a drawing holds elements of several."""
    folder = shared("reference/ooxml")
    imports = [f'<import namespace="{_XML}" schemaLocation="xml-namespace.xsd"/>']
    for file in sorted(folder.glob("*.xsd")):
        if not file.name.startswith("vml"):
            namespace = etree.parse(file).getroot().get("targetNamespace")
            imports.append(f'<import namespace="{namespace}" schemaLocation="{file.as_uri()}"/>')
    parser = etree.XMLParser()
    parser.resolvers.add(_XmlNamespace())
    return etree.XMLSchema(etree.fromstring(f'<schema xmlns="{_XSD}">{"".join(imports)}</schema>', parser))


def xml_parts(path):
    """The root of each, by its name in the package."""
    with zipfile.ZipFile(path) as package:
        names = [name for name in package.namelist() if name.endswith((".xml", ".rels"))]
        return {name: etree.fromstring(package.read(name)) for name in names}


def schema_errors(path):
    """A line for each fault. `xml:space` is none: the schemas lack it, but Excel writes it too."""
    parts, schema = xml_parts(path), _schema()
    with zipfile.ZipFile(path) as package:
        errors = list(_package_errors(package.namelist(), parts))
    for name, root in parts.items():
        if not etree.QName(root).namespace.startswith(_PACKAGE):
            _drop_what_may_be_ignored(root)
            schema.validate(root)
            errors += [f"{name}: {error.message}" for error in schema.error_log]
    return errors


def _drop_what_may_be_ignored(root):
    """A part may declare later namespaces that a reader of the standard is to pass over."""
    later = [f"{{{root.nsmap[prefix]}}}*" for prefix in root.attrib.pop(f"{_COMPATIBILITY}Ignorable", "").split()]
    etree.strip_elements(root, *later)
    etree.strip_attributes(root, f"{{{_XML}}}space", *later)


def _package_errors(names, parts):
    if len(set(names)) < len(names):
        yield "two parts have one name"
    types = parts["[Content_Types].xml"]
    typed, endings = {each.get("PartName") for each in types}, {each.get("Extension") for each in types}
    yield from (f"{name} has a type and is not there" for name in typed if name and name[1:] not in names)
    for name in names:
        if f"/{name}" not in typed and name.rpartition(".")[2] not in endings:
            yield f"{name} has no content type"
        for link in parts[name] if name.endswith(".rels") else ():
            folder = posixpath.dirname(posixpath.dirname(f"/{name}"))
            target = posixpath.normpath(posixpath.join(folder, unquote(link.get("Target"))))
            if link.get("TargetMode") != "External" and target[1:] not in names:
                yield f"{name} refers to {target}, which is not there"
