import { describe, expect, it } from "vitest";
import { createRedactor } from "./index.js";
import { expectMasks, expectMasksEncoded } from "./test-support/marked.js";
import { filler, JWT, KEYS, PEM } from "./test-support/samples.js";

const redact = createRedactor();

describe("secrets in text", () => {
  it.each(Object.entries(KEYS))("masks a key of %s whole", (_, key) => {
    expectMasks(`401 for («api_key:${key}»), and KEY_«api_key:${key}».`);
  });

  it.each([
    `jwt «token:${JWT}» and\n«private_key:${PEM}»\nafter`,
    `token=«private_key:${PEM}»`,
    `«private_key:${PEM.slice(0, 110)}»`,
    "Authorization: Bearer «token:abcdefghijkl»",
    "Authorization: Basic «password:dXNlcjpwYXNz»",
    "Authorization: Token «token:abcdefghijkl»",
    "Cookie: «secret:a=b; c=d»\nHost: x",
    "postgres://admin:«password:p@ss/w0rd»@db.example.com:5432/app",
    "redis://:«password:pw»@cache and amqp://u:«password:p%40ss»@mq",
    "Server=x;User Id=sa;Password=«password:my pass word»;Database=y",
    `AccountName=a;AccountKey=«api_key:${filler(86)}==»;EndpointSuffix=x`,
    "DB_PASSWORD=«password:hunter2» PORT=5432",
    "user: ada\npassword: «password:hunter»\n",
    "?api_key=«api_key:ab,cd&ef»&page=2",
    'password = "«password:two words»"',
    "{'api_key': '«api_key:abc»', 'max_tokens': 5}",
    '{"name":"DB_PASSWORD","value":"«password:x1»"}',
    "API key: «api_key:abc123xyz» **Password:** «password:hunter22»",
    "my password is «password:hunter2».",
    "mysql --password «password:hunter2» && curl -u bob:«password:pw123» https://x",
    "<db:Password>«password:abc»</db:Password>",
    `https://hooks.slack.com/services/«token:T0001/B0001/${filler(24)}»`,
    "CVV: «cvv:123», security code is «cvv:1234», and my PIN is «password:4821».",
    "«api_key:sk-abcdefghijklmnop1»: forbidden",
  ])("%s", expectMasks);

  const KEY = filler(24);
  const PLACES = {
    "a command": [
      "mysql -u root -p«password:hunter2» shop && sshpass -p «password:swordfish» ssh -p 22 host",
      "docker login -u ada -p «password:swordfish» && redis-cli -a «password:swordfish» ping",
      `curl --user=bob:«password:pw» a && curl -u «api_key:${KEY}»: b && curl -b "«secret:sid=1; x=2»" c`,
      `aws configure set aws_secret_access_key «api_key:${KEY}»`,
      '["login","--token","«token:swordfish»","--password","-v"]',
    ],
    "an environment or a settings file": [
      `MISTRAL_KEY=«api_key:${KEY}»\nPASSWORD_PROD=«password:swordfish»\nENV API_KEY «api_key:${KEY}»`,
      "machine example.com login ada password «password:hunter2»",
      "- name: DB_PASSWORD\n  value: «password:swordfish»\npassword: |\n  «password:swordfish»",
      '<add key="ApiKey" value="«api_key:swordfish»"/><password><![CDATA[«password:swordfish»]]></password>',
    ],
    code: [
      `password=b'«password:swordfish»'; secret = """«secret:swordfish»"""; api_key=SecretStr('«api_key:${KEY}»')`,
      'const apiKey: string = "«api_key:swordfish»", token = process.env.TOKEN ?? "«token:swordfish»";',
      `os.getenv("API_KEY", "«api_key:${KEY}»"); user.setPassword("«password:hunter2»")`,
      "CREATE USER a WITH PASSWORD '«password:swordfish»'; CREATE USER b IDENTIFIED BY '«password:swordfish»';",
    ],
    "a header or a form": [
      `Authorization: SSWS «token:${KEY}»`,
      'Authorization: Digest «token:username="ada", response="0a1b2c"»\nHost: x',
      "Authorization: AWS4-HMAC-SHA256 «token:Credential=a/b, SignedHeaders=host;range, Signature=0a1b2c»",
      'Cookie: «secret:a="x"; b=y»',
      `[(b'x-api-key', b'«api_key:${KEY}»')] and [["x-api-key","«api_key:${KEY}»"]]`,
      'Content-Disposition: form-data; name="password"\r\n\r\n«password:swordfish»\r\n',
      '<input type="password" value="«password:swordfish»">',
      '{"element":"Password field","ref":"e5","text":"«password:swordfish»"}',
    ],
    "a URL": [
      `https://«token:${KEY}»@github.com/a/b and https://example.com/?key=«token:${KEY}»&q=1`,
      "root:«password:swordfish»@tcp(db:3306)/shop and jdbc:oracle:thin:scott/«password:tiger»@db",
    ],
    "a message": [
      `Incorrect API key provided: «api_key:${KEY}». Invalid token '«token:${KEY}»'`,
      "The password for ada is «password:hunter2», or\n| password | «password:hunter3» |",
      `\x1b[32m«api_key:${KEYS.openai}» \x1b[1mpassword\x1b[0m: «password:hunter2»`,
      "{&quot;password&quot;:&quot;«password:swordfish»&quot;}",
    ],
  };

  it.each(Object.entries(PLACES))("finds them in %s, also when that is encoded as JSON", (_, examples) => {
    for (const example of examples) expectMasksEncoded(example);
  });
});

describe("personal data in text", () => {
  it.each([
    "Write to «email:o'brien+tag@mail.example.co.uk». Or '«email:józef@żółw.pl»'",
    "请联系«email:ada@example.com»谢谢",
    "?to=«email:ada%40example.com»&phone=«phone:%2B14155550132»",
    "«phone:+1 (415) 555-0132» 2024, «phone:(+44) 20 7946 0958», «phone:+41 (0)44 668 18 00»",
    "«phone:415.555.0132» or «phone:1-800-555-0199 ext. 12» or «phone:020 7946 0958» 10:30",
    "Call me at «phone:4155550132». Fax: «phone:555-0132»",
    "The phone on the order is «phone:415-555-0132»",
    "«card_number:4111-1111-1111-1111» 12/25, 1 «card_number:3782 822463 10005», «card_number:5555555555554444»",
    "Pay for the order «card_number:4111111111111111»",
    "«iban:DE89 3704 0044 0532 0130 00» or «iban:GB82WEST12345698765432»",
    "_«email:ada@example.com»_, «email:ada&#64;example.com» and exports/«email:ada@example.com».json",
    "«phone:+49 (0) 30 / 1234567», «card_number:4111111111111111».0, «ssn:078–05–1120»",
    "«ssn:078-05-1120» and SSN «ssn:078051120»",
  ])("%s", expectMasks);

  it("finds a value across the scanner's chunks", () => {
    for (let length = 4085; length < 4100; length++) expectMasks(`${"é".repeat(length)} «api_key:${KEYS.aws}»`);
  });
});

describe("what must survive", () => {
  it.each([
    '?next_page_token=CiAKGjBp12&$skiptoken=CiAKGjBp12 {"NextToken":"CiAKGjBp12","resumeToken":"CiAKGjBp12"}',
    `IDEMPOTENCY_KEY=${filler(24)} PUBLIC_KEY=${filler(24)} SORT_KEY=created S3_KEY=reports/2026.csv`,
    "const token = getToken(user); apiKey: process.env.OPENAI_API_KEY, api_key=os.environ['OPENAI_API_KEY']",
    "token: Optional[str] = None; password: z.string(); Authorization: Bearer $API_TOKEN",
    'secret "orders-db-credentials-v2" not found; getSecret("prod-db-1"); fetch(url, { credentials: "include" })',
    "Invalid token: signature expired. Prior authorization: required for MRI",
    "Pin lib@0.4.5, or pass force_zip64 to it",
    "mkdir -p out && mysql -P 3306 -p && ssh -p 2222 host && npm i lib@1.0.0-beta.rc",
    '{"id":4111111111111111,"pin_code":"560001","type":"token","value":"Hello"}',
    "2026-06-02T20:17:00.123456+01:00, 02.06.2026, 1999-2004",
    "$1,234,567.89, +1234567.89, 0.4111111111111111, +37.7749295, +1 000 000",
    "order 555-123-4567, order_id=4111111111111111, ISBN 978-0-306-40615-7, zip 02134-1234",
    "4111 1111 1111 1112 and DE89 3704 0044 0532 0130 01",
    "be065455-54a7-4dc4-b0ef-011ff4aba3e6",
    "tool call 12345678 was called at 1748503543 for a smartphone 1234567890",
    "192.168.100.200, lodash@4.17.21, logo@2x.png, git@github.com:a/b.git, https://example.com:8080/@bob",
    "Bearer authentication suits Basic Economy. The password is wrong. The secret: be kind.",
    "max_tokens=12345678 PWD=/home/ada first_token: 0.12345678",
    "login(password: string) { if (password === other) return; }",
    '{"prompt":"Password:","next":"a"}',
    '{"properties":{"password":{"type":"string"},"token":{"description":"A token"}}}',
  ])("%s", (text) => expect(redact(text)).toBe(text));

  it("case 25: masks a phone number, but not a build's name, a time or an account number", () => {
    for (const text of ["build-eu-20260812-09", "2026-06-02 20:17", "account 215805592", "«phone:+1 (415) 555-0132»"]) {
      expectMasks(text);
    }
  });

  it("case 24: keeps timestamps and UUIDs, though some pass the Luhn check", () => {
    const times = Array.from({ length: 1000 }, (_, index) => 1748503543012 + index);
    const uuids = Array.from({ length: 10_000 }, (_, index) => {
      const digits = `${4e15 + index * 104_729}${4111111111110000 + index}`;
      return digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
    });
    const values = [...times, ...times.map(String), ...uuids];
    expect(redact([...values, "4111 1111 1111 1111"])).toEqual([...values, "[REDACTED:card_number]"]);
  });
});

describe("text that is itself JSON", () => {
  const value = {
    password: 'a"b\\',
    cvv: 123,
    cards: [4111111111111111],
    paid: 5555555555554444,
    secret: { a: "}" },
    note: `hi\nada@example.com\t${KEYS.openai}\n${PEM}`,
    price: 12.5,
  };

  it.each([1, 2, 3, 6])("is masked as the value would be, %i levels deep", (depth) => {
    let text: any = value;
    for (let level = 0; level < depth; level++) text = JSON.stringify({ inner: text });
    let result: any = redact(text);
    for (let level = 0; level < depth; level++) result = JSON.parse(result).inner;
    expect(result).toEqual(redact(value));
  });

  it("keeps its spacing and large numbers, and is read through \\u escapes", () => {
    expectMasks(String.raw`{ "id": 12345678901234567891,  "to": "\u201c«email:jos\u00e9\u0040example.com»\u201d" }`);
  });
});

describe("long text", () => {
  // At this size a quadratic search takes many minutes.
  it.each(["a.", "a-", "1.1.1.", "eyJ-", "\\", "pwd=/", '"token":{"type":"string",', "-----BEGIN PRIVATE KEY-----"])(
    "case 28: gets through 1 MB of %j",
    (unit) => {
      const text = unit.repeat(1e6 / unit.length);
      expect(redact(`${text} ada@example.com`) === `${text} [REDACTED:email]`).toBe(true);
    },
  );

  it("case 28: masks an address that follows 70 letters", () =>
    expectMasks(`«email:${"x".repeat(70)}ada@example.com»`));

  it("masks a secret of 10 MB whole", () => {
    expect(redact(`sk-${"a".repeat(1e7)}`)).toBe("[REDACTED:api_key]");
  });
});
