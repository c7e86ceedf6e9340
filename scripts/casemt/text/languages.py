"""The codes and names of languages."""

# Each language's shortest code of ISO 639, then its other codes and its names.
_TABLE = """
aa aar afar, ab abk abkhazian, ae ave avestan, af afr afrikaans, ak aka akan,
am amh amharic, an arg aragonese, ar ara arabic arb العربية, as asm assamese, av ava avaric,
ay aym aymara, az aze azerbaijani azj, ba bak bashkir, be bel belarusian, bg bul bulgarian,
bi bis bislama, bm bam bambara, bn ben bengali, bo bod tibetan tib, br bre breton,
bs bos bosnian, ca cat catalan, ce che chechen, ch cha chamorro, co cos corsican,
cr cre cree, cs ces czech cze čeština, cu chu, cv chv chuvash, cy cym welsh wel,
da dan danish dansk, de deu german ger deutsch allemand alemán, dv div dhivehi,
dz dzo dzongkha, ee ewe, el ell greek gre ελληνικά, en eng english englisch anglais inglés,
eo epo esperanto, es spa spanish español spanisch espagnol, et est estonian ekk,
eu eus basque baq, fa fas persian per pes farsi, ff ful fulah, fi fin finnish suomi,
fj fij fijian, fo fao faroese, fr fra french fre français französisch francés,
fy fry frisian, ga gle irish, gd gla, gl glg galician, gn grn guarani, gu guj gujarati,
gv glv manx, ha hau hausa, he heb hebrew iw, hi hin hindi, ho hmo, hr hrv croatian,
ht hat haitian, hu hun hungarian magyar, hy hye armenian arm, hz her herero,
ia ina interlingua, id ind indonesian, ie ile interlingue, ig ibo igbo, ii iii,
ik ipk inupiak, io ido, is isl icelandic ice, it ita italian italiano italienisch,
iu iku inuktitut, ja jpn japanese 日本語, jv jav javanese jw, ka kat georgian geo,
kg kon kongo, ki kik kikuyu, kj kua kuanyama, kk kaz kazakh, kl kal greenlandic,
km khm khmer, kn kan kannada, ko kor korean 한국어, kr kau kanuri, ks kas kashmiri,
ku kur kurdish, kv kom komi, kw cor cornish, ky kir kyrgyz, la lat latin,
lb ltz luxembourgish, lg lug ganda, li lim limburgan, ln lin lingala, lo lao laothian,
lt lit lithuanian, lu lub, lv lav latvian lvs, mg mlg malagasy, mh mah marshallese,
mi mri maori mao, mk mkd macedonian mac, ml mal malayalam, mn mon mongolian khk,
mr mar marathi, ms msa malay may zsm, mt mlt maltese, my mya burmese bur, na nau nauru,
nb nob bokmål, nd nde, ne nep nepali npi, ng ndo ndonga, nl nld dutch dut nederlands,
nn nno nynorsk, no nor norwegian norsk, nr nbl ndebele, nv nav navajo, ny nya nyanja,
oc oci occitan, oj oji ojibwa, om orm oromo, or ori oriya ory, os oss ossetian,
pa pan punjabi, pi pli pali, pl pol polish polski, ps pus pashto pbt,
pt por portuguese português, qu que quechua, rm roh romansh, rn run rundi,
ro ron romanian rum română, ru rus russian русский russisch, rw kin kinyarwanda,
sa san sanskrit, sc srd sardinian, sd snd sindhi, se sme, sg sag sango, si sin sinhalese,
sk slk slovak slo, sl slv slovenian, sm smo samoan, sn sna shona, so som somali,
sq sqi albanian alb, sr srp serbian, ss ssw siswant, st sot sesotho, su sun sundanese,
sv swe swedish svenska, sw swa swahili swh, ta tam tamil, te tel telugu, tg tgk tajik,
th tha thai, ti tir tigrinya, tk tuk turkmen, tl tgl tagalog, tn tsn tswana, to ton tonga,
tr tur turkish türkçe, ts tso tsonga, tt tat tatar, tw twi, ty tah tahitian, ug uig uighur,
uk ukr ukrainian українська, ur urd urdu, uz uzb uzbek uzn, ve ven venda, vi vie vietnamese,
vo vol volapuk, wa wln walloon, wo wol wolof, xh xho xhosa, yi yid yiddish ydd,
yo yor yoruba, za zha zhuang, zh zho chinese chi cmn 中文, zu zul zulu, ceb cebuano,
chr cherokee, haw hawaiian, hmn hmong, kha khasi, sco scots, syr syriac, yue cantonese
"""
_ENTRIES = [entry.split() for entry in _TABLE.split(",")]
_CODE_OF = {word: words[0] for words in _ENTRIES for word in words}


def code_of(word: str) -> str | None:
    """`de` for `de`, `deu`, `ger`, `german` or `deutsch`. None for a word that is no language."""
    return _CODE_OF.get(word)


def shortest(code: str) -> str:
    """`tr` for `tur`. A language without a shorter code keeps its own."""
    return _CODE_OF.get(code, code)


def langs_of(direction: str) -> tuple[str, str]:
    src, tgt = direction.split("-")
    return src, tgt
