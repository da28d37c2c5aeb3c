"""Words that say nothing of a topic: articles, pronouns, prepositions, conjunctions and auxiliary verbs.

Published lists are too wide for topics: those of stopwordsiso and stop-words hold "computer", "fire" and "interest".
"""

STOP_WORDS = {
    "en": """a about above after again against all also although am among an and another any are as at be because been
        before being below between both but by can cannot could did do does doing down during each either else etc even
        ever every few for from further had has have having he her here hers herself him himself his how however i if in
        into is it its itself just many may me might more most much must my neither no nor not now of off often on once
        one only onto or other others our ours out over own per same shall she should since so some such than that the
        their theirs them themselves then there these they this those though through thus to too under until up upon us
        very via was we were what when where whether which while who whom whose why will with within without would yet
        you your yours ll ve re don doesn didn isn aren wasn""",
    "es": """al algo algunos ante antes aquí así como con contra cual cuando de del desde donde durante el él ella ellas
        ellos en entre era es esa ese eso esta está están estas este esto estos fue ha han hasta hay la las le les lo
        los más me mi muy ni no nos otra otro otros para pero por porque puede que qué se ser si sí sin sobre son su sus
        también te tiene todo todos tu un una unas uno unos ya yo""",
    "fr": """au aussi aux avec avoir ce ces cet cette comme dans de des donc dont du elle elles en entre est et été
        était être il ils je la le les leur leurs lui mais même mes ne nos notre nous on ont ou où par pas peut plus
        pour qu que qui sa sans se ses si son sont sous sur tous tout très un une vos votre vous""",
    "de": """aber alle als am an auch auf aus bei bis da das dass dem den der des die diese dieser dieses durch ein eine
        einem einen einer eines er es für haben hat ich ihr ihre im in ist kann man mit nach nicht noch nur oder sein
        seine sich sie sind so über um und uns unter vom von vor war was wenn werden wie wir wird wurde zu zum zur""",
    "pt": """ao aos as às até com como da das de do dos ela ele eles em entre era essa esse esta está este eu foi há
        isso já mais mas muito na não nas no nos os ou para pela pelo por quando que são se sem ser seu seus sobre sua
        suas também tem um uma""",
    "it": """ad agli ai al alla alle anche che chi ci come con da dai dal dalla degli dei del dell della delle di ed era
        essere fra gli ha hanno il in la le lo loro ma nei nel nell nella non per più questa questo se si sono su sua
        sul sulla suo tra un una uno""",
    "nl": """aan al als bij dan dat de deze die dit door een en er geen had heeft het hij hun ik in is je kan maar met
        naar niet nog of om ook op over te tot uit van voor was wat we werd worden wordt ze zich zij zijn""",
    "ru": """без бы был была были было быть во вот все вы да для до его ее её если есть же за из или им их как когда ко
        который которые ли мы на над не нет но об он она они оно от по под при со так также то только уже что чтобы эта
        эти это этот""",
    "ar": "أن أو إلى إن التي الذي بعد بين ثم حتى ذلك على عن في قد كان كانت كل كما لا لم ما مع من هذا هذه هو هي",
    "hi": "इस उस एक और कर का कि की के को जो तो था थी थे ने पर भी में यह या वह से ही है हैं हो",
    "bn": "আর এই এক একটি এবং এর করা করে কিন্তু জন্য তা তার থেকে না বা যা যে সে হবে হয় হয়েছে",
}
