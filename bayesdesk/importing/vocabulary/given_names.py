"""Common given names. A few of them among a column's values show that the rest are names too.

Those that are also ordinary words or places (May, Mark, Grace, Victoria) are left out.
"""

_NAMES = """
aaron abdul abigail adam ahmad ahmed aisha akira alan albert alberto alejandro alessandro alex
alexander alexandra alfie ali alice alicia alison amanda amelia amina amir amit amy ana anders andre
andrea andreas andrew angela anil anita ann anna anne anthony antoine antonio arjun arthur ava
barbara beatriz ben benjamin bernard beth betty birgit bob brenda brian bruno camille cara carl
carla carlos carmen carol caroline catherine charles charlie charlotte chen chiara chloe chris
christian christine christopher claire clara claudia colin daan dan daniel daniela david deborah
deepak dennis diana diane diego dieter dmitri donald donna dorothy dylan edward elena eli elif
elisabeth elizabeth ella ellen ellie emil emilia emily emma eric erik erin ethan eva eve evie fatima
fatma felix fernando finn fiona francesca francesco francisco francois frank franz fred freya
gabriel gary george georgia giovanni giulia giuseppe graham greta hana hanna hannah hans harry
hassan heinz helen helga henri henry hiroshi hugo hussein ian ibrahim ines ingrid irene isaac isabel
isabella isabelle isla ivan jack jacob jacques jake james jamie jan jane janet jason javier jean
jennifer jens jessica jim joan joanna joao joe johan johann johanna john jonas jonathan jorge jose
joseph joshua juan judith julia julie julien jurgen karen karin karl kate katherine katie keith
kenji kevin kim klaus kofi kwame lara lars laura lea leah leila lena leo leon lewis li liam lily
linda lisa lotte louis louise luc luca lucas lucia lucy luis luisa lukas luke manon manuel marc
marco margaret maria marie mario marta martha martin mary maryam mateo matteo matthew matthias maya
megan mehmet mei mia michael michel michelle miguel mike mohamed mohammad mohammed monica monika
muhammad mustafa nadia nancy natalie nathalie nathan neil nicholas nicola nicolas nicole nina noah
nora olga oliver olivia omar oscar owen pablo paolo patricia patrick paul paula pedro peter petra
philip philippe pierre pieter piotr priya rachel rafael rahul raj ravi rebecca richard rita robert
roberto rosa ruth ryan sabine sally sam samuel sandra sanjay sanne sara sarah sean sebastian sergei
sharon silvia simon sofia sophia sophie stefan stephanie stephen steve steven susan susanne sven
tara teresa theo thomas tim timothy tina tom tomas tony ursula uwe valentina vera vikram vincent
walter wei wendy werner william wolfgang yasmin yuki yusuf zainab zara zoe
"""
GIVEN_NAMES = frozenset(_NAMES.split())
