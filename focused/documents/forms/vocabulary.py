"""What forms say in many languages, so that the classifier carries over to those it was not trained on.

Each concept lists stems, matched anywhere in lower-case text; a stem that ends in `$` must be a whole word.
"""

import re
import unicodedata
from functools import lru_cache

_STEMS = {
    "search": """search srch find lookup query keyword such$ suche suchen suchbegriff finden stichwort zoek
        trefwoord cherch trouver busca busqu búsqu pesquis procur cerca szuka hleda hľada hlada keres sök søg søk
        sok$ haku hae$ etsi leita otsi meklē ieško paieška caut căut traži pretra pretrag iskanje išči najdi kërko
        bilatu chwilio cuardaigh ara$ arama axtar qidir cari$ pencarian tìm hanap tafuta soek поиск иска найти
        пошук шука знайти търс претра барај іздеу хайх αναζήτ αναζητ εύρεση ძებნა ძიება որոն بحث جستجو تلاش חיפוש
        חפש खोज शोध অনুসন্ধান খুঁজ খোঁজ ਖੋਜ શોધ தேட శోధ వెతక ಹುಡುಕ തിരയ සොය ค้นหา ຄົ້ນຫາ ស្វែងរក ရှာ ፈልግ 搜 查询
        查詢 检索 檢索 查找 关键 關鍵 検索 探す キーワード 검색 조회 찾기""",
    "criteria": """author$ title$ titel titre título titolo autor$ auteur autore isbn issn year jahr année año
        anno$ categor catégor kategor subject$ filter filtr advanced erweitert avancé avanzad avançad all$ any$
        alle$ tous$ todos$ tutti$ автор название год$ все$ 作者 著者 全部 すべて 저자 전체""",
    "database": """database datenbank databank databas données datos$ dados$ catalog catálog katalog opac$ каталог
        база$ базе$ فهرس قاعدة 数据库 資料庫 目录 目録 データベース 데이터베이스""",
    "display": """sort$ sortby sorting sortier orderby trier tri$ ordenar ordina сортир perpage per$ pagesize
        limit$ 排序 並び 정렬""",
    "account": """login logon signin register registr signup account username password passw anmeld einloggen
        benutzer kennwort connexion connecter identifiant contraseña usuario usuário senha accedi utente inlog
        wachtwoord zaloguj hasło přihl heslo jelszó lösenord salasana giriş şifre masuk sandi вход войти логин
        парол регистр реєстр σύνδεση κωδικός دخول ورود סיסמ लॉगिन पासवर्ड লগইন পাসওয়ার্ড เข้าสู่ระบบ 登录 登入
        密码 密碼 注册 ログイン パスワード 로그인 비밀번호""",
    "mail": """mail courriel correo epost eposta sähköposti surel почт пошт بريد ایمیل דוא ईमेल ইমেইল อีเมล 邮箱
        郵件 メール 이메일""",
    "subscribe": """subscri newsletter abonn suscri assinar iscriv nieuwsbrief prenumer zapisz odebír feliratk
        tilaa abone langganan подпис підпис рассылк εγγραφή اشتر עדכונ सदस्यता 订阅 訂閱 購読 구독""",
    "contact": """contact kontakt contato contatt message nachricht mensaje mensagem messaggio bericht$ wiadomo
        comment komment coment feedback phone telefon téléphone teléfono callback send$ senden envoyer enviar
        invia verzend wyślij gönder kirim сообщен отправ телефон коммент надісл إرسال ارسال שלח भेज পাঠা ส่ง 留言
        发送 电话 送信 問い合わせ 문의 보내기""",
    "order": """cart$ basket checkout buy$ quantity qty coupon voucher promo donat warenkorb kaufen menge spende
        panier acheter quantité carrito comprar cantidad carrinho carrello acquista winkelwagen koszyk košík kosár
        sepet keranjang корзин купить кошик καλάθι سلة 购物 购买 カート 購入 장바구니 구매""",
}


def _pattern(stems: str) -> re.Pattern[str]:
    parts = [
        rf"\b{stem[:-1]}\b" if stem.endswith("$") else stem for stem in unicodedata.normalize("NFC", stems).split()
    ]
    return re.compile("|".join(parts))


_CONCEPTS = {concept: _pattern(stems) for concept, stems in _STEMS.items()}
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\s\d!-@\[-`{-~\u00a0-\u00bf\u2000-\u2bff\u3000-\u303f]+")  # keeps combining marks in their words


def words_of(text: str) -> list[str]:
    """Lower-case words, with `camelCase` and `snake_case` taken apart and numbers left out."""
    return _WORD.findall(unicodedata.normalize("NFC", _WORD_BREAK.sub(" ", text).lower()))


@lru_cache(maxsize=20_000)
def concepts_in(word: str) -> tuple[str, ...]:
    word = word.replace("research", "")  # it holds "search", and stands in every university's menu
    return tuple(concept for concept, pattern in _CONCEPTS.items() if pattern.search(word))


def mentions(text: str, concept: str) -> bool:
    return any(concept in concepts_in(word) for word in words_of(text))
