"""glTF 2, as .gltf or .glb (docs/reference/assets.md)."""
