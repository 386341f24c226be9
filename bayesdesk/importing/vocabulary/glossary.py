"""Puts a header or label into plain English words, so that every rule is written only once.

“Patienten-Nr.”, “PatID” and “Nº paciente” all come out with the words patient and number or id.
"""

import re
import unicodedata
from functools import lru_cache

# For each English word: its abbreviations, and its German, French, Spanish, Portuguese, Italian,
# Dutch and Scandinavian equivalents, without their accents.
_OTHER_WORDS = {
    # People and their records
    "patient": "pat pt ptn patiente patientin paciente paziente pacjent pasient hasta пациент 患者",
    "patients": "pts patienten pacientes pazienti",
    "subject": "subj usubj proband probanden sujet sujeto soggetto versuchsperson proefpersoon",
    "participant": "teilnehmer participante partecipante deelnemer",
    "child": "kind enfant nino nina crianca bambino barn kid pupil",
    "baby": "bebe neonate newborn infant saugling neonato",
    "mother": "mutter mere madre mae moeder",
    "doctor": "arzt medecin medico arts operateur chirurg chirurgien cirujano",
    "name": "nom nombre nome naam navn namn fio фио имя 姓名 氏名",
    "surname": "nachname familienname apellido apellidos cognome achternaam "
    "sobrenome efternamn nazwisko soyad фамилия",
    "forename": "vorname prenom voornaam fornamn imie fname lname",
    "initials": "initialen initiales iniciales",
    "number": "no nr nro num nummer numero nbr",
    "id": "identifier identifiant identificador kennung ident",
    "code": "codigo codice kode",
    "record": "rec akte dossier historia expediente prontuario cartella",
    "record number": "fallnummer fallnr fallid aufnahmenummer personnummer 住院号 病历号",
    "birth": "geb geburt geburts naissance naiss nacimiento nac nascimento nascita geboorte "
    "born geboren fodelse",
    "birth date": "dob ddn birthday geburtstag bday brthdtc",
    "birth years": "jahrgang yob",
    "address": "adresse anschrift direccion domicilio indirizzo adres endereco strasse street",
    "postcode": "zip zipcode plz postleitzahl postal",
    "phone": "tel telephone telefon telefono telefoon telefone mobile",
    "age": "alter edad idade eta leeftijd",
    # Places, studies and groups
    "hospital": "hosp krankenhaus hopital ospedale ziekenhuis spital sjukhus",
    "centre": "center ctr zentrum centro centrum prufzentrum studienzentrum",
    "site": "standort sitio sede locatie",
    "clinic": "klinik clinique clinica kliniek",
    "ward": "station sala reparto afdeling abteilung servicio",
    "pair": "pairs paar paire pareja coppia",
    "country": "pays pais paese",
    "stratum": "strata estrato strate strato",
    "study": "studie studien etude estudio estudo studio studlab slab studies",
    "trial": "essai ensayo",
    "author": "authors autor autoren auteur autore",
    "group": "grp gruppe groupe grupo gruppo groep",
    "arm": "bras brazo braccio studienarm",
    "treatment": "behandlung traitement tratamiento tratamento trattamento behandeling",
    "control": "ctrl ctl kontrolle temoin controle controllo kontroll",
    "controls": "kontrollen temoins controles controlli",
    "case": "caso",
    "cases": "falle cas casos casi",
    "exposed": "exponiert exponierte expose exposes expuesto expuestos esposto esposti",
    "unexposed": "nonexposed",
    "not": "non nicht niet",
    "visit": "visite visita besuch bezoek avisit",
    "subgroup": "untergruppe subgrupo",
    "before": "pre vor vorher avant antes prima voor baseline",
    "after": "post nach nachher apres despues dopo depois",
    # What is counted and measured
    "outcome": "endpoint endpunkt ergebnis resultat resultado desenlace desfecho esito uitkomst "
    "critere zielgrosse",
    "events": "ereignisse evenements eventos eventi",
    "event": "ereignis evenement evento",
    "deaths": "todesfalle deces muertes obitos decessi",
    "died": "verstorben gestorben decede fallecido overleden",
    "total": "gesamt totaal totale totalt anzahl aantal effectif",
    "mean": "mittelwert moyenne media medias moyennes gemiddelde mittel",
    "difference": "diff differenz diferencia differenza diferenca verschil",
    "standardised": "standardized std standardisierte standardisee estandarizada",
    "variance": "var varianz varianza variancia variantie",
    "se": "stderr standardfehler sf sem",
    "sd": "stdev standardabweichung",
    "error": "err erreur",
    "risk": "risiko risque riesgo risco rischio risico",
    "relative": "relatives relatif relativo relatief",
    "ratio": "rapport razon razao rapporto verhaltnis",
    "odds": "cotes momios chances chancen",
    "log": "ln logarithm logged logarithmus logaritmo logarithme",
    "log or": "lor",
    "log rr": "lrr",
    "log hr": "lhr",
    "lower": "untere inferieure inferior inf lb ll",
    "upper": "obere superieure superior sup ub ul upp",
    "ci": "ki ic",
    "percent": "pct percentage prozent pourcentage porcentaje",
    "weight": "gewicht poids peso",
    # Time
    "date": "datum fecha dt",
    "time": "zeit temps tiempo tempo tijd",
    "years": "year yr yrs jahr jahre jahren annee annees ans ano anos anno anni jaar jaren",
    "patient years": "py pys pyar pyr pyrs pyears",
    "months": "month mo mos monat monate monaten mois mes meses mese mesi maand maanden",
    "weeks": "week wk wks woche wochen semaine semaines semana semanas settimane weken",
    "days": "day tage tagen jour jours journees dia dias giorni giornate dagen dagar dage nights",
    "hours": "hour hrs stunden heures horas uren",
    "catheter": "katheter cateter catetere catheters",
    "ventilator": "beatmung beatmungs ventilation ventilacion",
    "bed": "betten pflege belegungs lit cama",
    "person": "personen personne personnes persona personas persoons",
    "": "of de del des du di der la le",
}  # fmt: skip
_ENGLISH = {word: english for english, some in _OTHER_WORDS.items() for word in some.split()}
# What words run together are made of: “hospno”, “selogor”, “Kathetertage”.
_PIECES = {word for word in (*_ENGLISH, *_OTHER_WORDS) if len(word) > 2 and " " not in word} | {
    "id", "no", "nr", "se", "ln", "pt", "or", "rr", "hr", "smd", "first", "last", "full", "nhs",
    "unit", "case", "post", "chart", "follow", "up", "hazard",
}  # fmt: skip
_WHOLE = {"postcode", "premature", "preterm"}
_LONGEST = 40  # letters; a longer word is no header
_BREAKS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")


def unaccented(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@lru_cache(maxsize=8192)
def english(text: str) -> str:
    """In lower case, with a space between words. A word that is not known stays as it is."""
    text = re.sub(r"\b[dDlL]['’](?=\w)", "", text)  # d'étude
    text = re.sub(r"\b[nN][°º]|#|№", " number ", text).replace("%", " percent ")
    text = re.sub(r"\b(?:\w\.){2,}\w?\b", lambda dotted: dotted[0].replace(".", ""), text)
    found = re.findall(r"[^\W\d_]+|\d+", _BREAKS.sub(" ", unaccented(text)).casefold())
    pieces = (piece for word in found for piece in _pieces(word) or (word,))
    return " ".join(filter(None, (_ENGLISH.get(piece, piece) for piece in pieces)))


def _pieces(word: str) -> tuple[str, ...]:
    """The known words that make up the whole of this one; none, if there are no such."""
    if word in _PIECES or word in _WHOLE or len(word) > _LONGEST:
        return (word,)
    for cut in range(len(word) - 2, 1, -1):
        if word[:cut] in _PIECES and (rest := _pieces(word[cut:])):
            return word[:cut], *rest
    return ()
