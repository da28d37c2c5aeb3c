"""What kind of file a reply holds."""


def unwanted(content_type: str, media: tuple[str, ...]) -> bool:
    kind = content_type.partition("/")[0]
    return kind in ("image", "audio", "video") and kind not in media
