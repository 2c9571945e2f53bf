"""Guessing a short text's language by its articles, prepositions and other common words.

A statistical detector is unreliable on one sentence. A word is listed under every language in which it is common, so
a text that could be in either of two languages is given both.
"""

import re

_COMMON_WORDS = {
    "en": "a all an and any are as at be been but by can do does for from had has have if in is it its may me must no "
    "not of on or shall so than that the their there they this to under was we were which will with without you your",
    "fr": "a à au aucun aucune aux avec ce ces cette d dans de des du elle en est et il l la le les leur mais me n ne "
    "ni nous on ont ou par pas peut pour qu que qui sa sans se ses son sont sur tous un une vous y",
    "de": "aber alle als am an auch auf aus bei das dem den der des die du durch ein eine einen einer es für hat im in "
    "ist kann kein keine mit nach nicht oder ohne sich sie sind so und vom von was werden will wir wird zu zum zur",
    "es": "a al como con de del el en es esta este está ha hay la las le les lo los me más ni no o para pero por puede "
    "que se ser será si sin sobre son su sus todos un una y",
    "pt": "a à ao aos as com como da das de do dos e em esta este está foi mais mas me na nas no nos não o os ou para "
    "pela pelo pode por que se sem ser será seu sobre sua são todos um uma é",
    "it": "a ai al alla che come con da dal dei del della delle di e gli ha i il in l la le lo ma me ne nel nella no "
    "non o per più può se senza si sono su sua sul un una è",
    "nl": "aan al alle als bij dat de deze die dit door een en er geen had heeft het in is kan maar me met naar niet "
    "of om onder op over te tot u uit van voor was we worden wordt zijn zonder",
    "sv": "alla att av de den det du eller en ett från för har i ingen inte kan med men och om på som till under utan "
    "vi är",
    "da": "af alle at av de den der det du eller en er et for fra har i ikke ingen kan med men og om på som til uden "
    "under uten vi",  # and Norwegian
    "pl": "a ale bez być czy dla do i jak jest lub może na nie o od oraz po przez się są to w we z za że",
    "ru": "а без был в все для до если за и из или к как может на не нет но о от по при с что это",
    "uk": "а або але без був в від для до є з за і із може на не немає по при та у це що як якщо",
}
_WORDS_OF = {language: frozenset(words.split()) for language, words in _COMMON_WORDS.items()}
_WORD = re.compile(r"[^\W\d_]+")


def likely_languages(text: str, least: int = 1) -> set[str]:
    """The languages that have the most of the text's words. Empty if none has `least` different ones."""
    words = set(_WORD.findall(text.casefold()))
    counts = {language: len(words & common) for language, common in _WORDS_OF.items()}
    most = max(counts.values())
    return {language for language, count in counts.items() if count == most >= least}
