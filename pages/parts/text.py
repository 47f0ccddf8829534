"""Users' text on a page."""

import re

# Streamlit finds links, emoji, icons and arrows after it has removed the escapes. These are their first characters.
_STILL_READ = re.compile(r":(?=//|[\w+/-]+:)|www(?=\.)|@(?=\w)|[<>~](?==\s)|<(?=->?\s)|-(?=[->]\s)", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def plain(text: object) -> str:
    r"""The text, safe wherever Streamlit renders Markdown: no link, image, formula, colour or emoji comes of it.

    >>> print(plain("![Mill](x) *Lane*"))
    \!\[Mill\]\(x\) \*Lane\*
    """
    broken_up = _STILL_READ.sub(rf"\g<0>{_WORD_JOINER}", str(text))
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", broken_up).replace("\n", "  \n")
