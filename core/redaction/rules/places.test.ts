// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the examples are of shells and workflows
import { describe, expect, it } from "vitest";
import { createRedactor } from "../index.js";
import { expectMasks, expectMasksEncoded } from "../test-support/marked.js";

const redact = createRedactor();

const SECRETS = {
  "a change": [
    '  ~ password = "«password:old»" -> "«password:new»"',
    'password = null -> "«password:swordfish»"',
    '~ master_password = (sensitive value) -> "«password:two words»" # forces replacement',
    'password: "«password:a1»" => "«password:b2»"',
    "db_password: «password:hunter2» → «password:hunter3»",
    "Password changed from «password:hunter2» to «password:hunter3».",
  ],
  "a declaration": [
    'variable "db_password" {\n  description = "The database\'s"\n  type = string\n  default = "«password:swordfish»"\n}\nvariable "region" {\n  default = "eu"\n}',
    'variable "api_key" {\n  validation {\n    condition = true\n  }\n  default   = "«api_key:abc»"\n}',
    'variable "password" { default = "«password:two words»" }',
    "DBPassword:\n  Type: String\n  NoEcho: true\n  Default: «password:swordfish»\nRegion:\n  Default: eu",
    'parser.add_argument("--password", type=str, default="«password:swordfish»")',
    'password: str = Field(default="«password:swordfish»")',
    'variable db_password {\n  default = "«password:swordfish»"\n}',
    'variable "dsn" {\n  default = "«secret:swordfish»"\n  sensitive = true\n}',
    "param adminPassword string = '«password:swordfish»'",
    'psql "${DB_PASSWORD:-«password:swordfish»}" and ${db.password:«password:hunter2»}',
    "define('DB_PASSWORD', '«password:swordfish»');\ndefine('DB_USER', 'ada');",
    "define( 'DB_PASSWORD', '«password:two words»' );",
    'define("API_KEY","«api_key:abc»", true)',
    "define('NONCE_SALT', '«secret:x+ Y|<9$}k-x+ Y|<9$}k-x+ Y|<9$}k-x+ Y|<9$}k-x+ Y|<9$}k-x+ Y|<9$}k-»');",
    '#define WIFI_PASSWORD "«password:swordfish»"',
    "System.setProperty(\"db.password\", \"«password:swordfish»\"); env('MAIL_PASSWORD', '«password:marlin»')",
    "<key>Password</key>\n<string>«password:swordfish»</string><name>db.password</name><value>«password:marlin»</value>",
  ],
  "a call's arguments": [
    'requests.get(url, auth=("user", "«password:swordfish»"))',
    "httpx.Client(auth = (user, '«password:two words»'), timeout=3)",
    'HTTPBasicAuth("ada", "«password:swordfish»"); req.SetBasicAuth(name, "«password:marlin»")',
    "smtp.login(\n  sender,\n  '«password:swordfish»',\n)",
    'new NetworkCredential("ada", "«password:swordfish»")',
    "['auth' => 1, auth: ['ada', '«password:swordfish»']]",
    'DriverManager.getConnection(url, "ada", "«password:swordfish»")',
    "new mysqli('localhost', 'root', '«password:swordfish»', 'shop')",
  ],
  "a record that is marked secret": [
    '{"Name": "/prod/db", "Type": "SecureString", "Value": "«secret:swordfish»", "Version": 1}, {"Type": "String", "Value": "eu"}',
    '[{"Type":"String","Value":"eu"},{"Value":"«secret:two words»","Type":"SecureString"},{"Value":"us"}]',
    "- Name: a\n  Value: «secret:swordfish»\n  Type: SecureString\n- Name: b\n  Value: eu",
    'aws ssm put-parameter --name /a --value "«secret:swordfish»" --type SecureString',
    "aws ssm put-parameter --type SecureString --name /a --value «secret:swordfish»",
    "ssm.put_parameter(Name='/a', Value='«secret:swordfish»', Type='SecureString')",
    'resource "aws_ssm_parameter" "db" {\n  type  = "SecureString"\n  value = "«secret:swordfish»"\n}',
    "PARAMETER\t/prod/db\tSecureString\t«secret:swordfish»\t3",
    '{"db": {"sensitive": true, "type": "string", "value": "«secret:swordfish»"}}',
    'ConvertTo-SecureString "«password:swordfish»" -AsPlainText',
    'gh secret set DEPLOY --body "«secret:swordfish»"',
    "apiVersion: v1\ndata:\n  url: «secret:cG9zdGdyZXM=»\n  tls.crt: «secret:YWJj»\nkind: Secret\nmetadata:\n  name: db",
  ],
  "a column with no delimiter": [
    "password\n«password:swordfish»\n«password:Marlin77»\n«password:123456»\n\nDone",
    "\ufeffPassword\r\n«password:Marlin77»\r\n«password:correct horse battery»\r\n",
    '"password"\n"«password:Marlin77»"\n"«password:a, b»"\n',
    "$ cat logins.csv\npassword\n«password:swordfish»\n«password:marlin»",
    "```csv\nadmin_password\n«password:swordfish»\n```",
    "     1\tpassword\n     2\t«password:swordfish»\n     3\t«password:marlin»",
    " password \n----------\n «password:swordfish»\n «password:marlin»\n(2 rows)",
    "Passwords:\n- «password:swordfish»\n- «password:Marlin77»\nKeep them safe.",
    "## Passwords\n\n1. «password:swordfish»\n2. `«password:Marlin77»`\n\nNext",
    "app:\n  passwords:\n    - «password:Marlin77»\n  port: 80",
    "Username\nada\nPassword\n«password:Marlin77»\nLogin",
    "api_key\n«api_key:Zq7vKp2mXw»\n«api_key:abcdef»",
    "phone\n«phone:6175550188»\n«phone:6175550189»\n«phone:6175550190»",
    "USER   PASSWORD    ROLE\nada    «password:swordfish»   admin\nbob    «password:Marlin77»    none",
    "<table><tr><th>User</th><th>Password</th></tr>\n<tr><td>ada</td><td><code>«password:swordfish»</code></td></tr></table>",
    "<tr><th>Password</th><td>«password:Marlin77»</td></tr>",
  ],
  "a script": [
    "await page.fill('#password', '«password:swordfish»'); await page.fill('#user', 'ada')",
    'page.getByLabel("Password").fill("«password:two words»")',
    'driver.find_element(By.ID, "password").send_keys("«password:swordfish»")',
    "port 6379\nrequirepass «password:swordfish»\n",
    "echo 'root:«password:swordfish»' | sudo chpasswd",
    "setx API_TOKEN «token:Zq7vKp2mXw»",
    "npm config set //npm.example/:_authToken «token:Zq7vKp2mXw»",
  ],
  "a message about a login": [
    "Your temporary password has been set to «password:Marlin77».",
    "Just use «password:Marlin77» as the password",
    "The old password was «password:Marlin76» and the new one is «password:Marlin77».",
    "Use «password:739204» to verify your account",
  ],
  "a file of logins": [
    "db.example.com:5432:shop:ada:«password:swordfish»\n*:*:*:postgres:«password:p@ss:1»",
    'echo "localhost:15432:*:app_user:«password:swordfish»" >> ~/.pgpass',
    "machine example.com\n  login ada\n  password «password:swordfish»",
    "password: «password:correct horse battery staple»\nport: 1",
    "USER=ada\nPASSWORD=«password:blue whale»\nPORT=1",
    "USER: ada\nPASS: «password:swordfish»",
  ],
  "a table": [
    "user,password,role\nada,«password:swordfish»,admin\nbob,,guest\neve,«password:marlin»,guest",
    "Here is the file:\n\nid,name,API Key\r\n1,Ada,«api_key:abc»\r\n2,Bob,«api_key:def»\r\n\r\nAnything else, today, Ada?",
    "password;user\n«password:swordfish»;ada\n",
    "name\tpwd\tssn\nada\t«password:swordfish»\t«ssn:078051120»",
    "| User | Password |\n|---|---|\n| ada | «password:swordfish» |\n| bob | «password:two words» |",
    " id | password \n----+----------\n  1 | «password:swordfish»\n  2 | NULL\n(2 rows)",
    "+----+--------+\n| id | token  |\n+----+--------+\n|  1 | «token:abc»    |\n+----+--------+",
    "user,Password (plain)\nada,«password:swordfish»",
    "id,phone,zip\n1,«phone:4155550123»,02134",
    "usuario,contraseña\nana,«password:pezespada»",
    "INSERT INTO users (name, password, made) VALUES ('O''Brien', '«password:sword,fish»', now()), ('bob', '«password:marlin»', NULL);",
  ],
  "a sentence": [
    "My password for the portal is «password:Tr0ub4dor&3».",
    "My password for the staff HR portal is «password:swordfish», can you log in?",
    "My password is «password:butterfly», and her password is «password:Florida».",
    "the wifi password is «password:bluewhale»",
    'The password to my bank account is "«password:two words»".',
    "my password is «password:482913»",
    "My passphrase is «password:correct horse battery staple».",
    "The password I use at work was «password:Summer2024!» until today",
    "«password:Summer24» is my new password, and my pwd is «password:Winter24»",
    "Le mot de passe du portail, c'est «password:Soleil123»",
    "my password's «password:hunter2»",
    "Mi contraseña del portal es «password:Verano2024».",
    "Mi contraseña es «password:pezmartillo»",
    "A minha senha é «password:Verao#24»",
    "Mon mot de passe pour le portail est «password:Soleil123»",
    "Mein Passwort für das Portal lautet «password:Sommer24!»",
    "La mia password per il portale è «password:Estate2024»",
    "Mijn wachtwoord is «password:zwaardvis».",
    "Moje hasło to «password:Lato2024»",
    "Şifrem «password:Yaz2024!»",
    "Kata sandi saya adalah «password:Rahasia123»",
    "Mật khẩu của tôi là «password:Muahe2024»",
    "Мой пароль от портала — «password:Leto2024»",
    "我的门户密码是«password:swordfish»，谢谢",
    "密码：«password:abc12345»",
    "私のパスワードは«password:Natsu2024»です",
    "제 비밀번호는 «password:Yeoreum24»입니다",
    "كلمة المرور الخاصة بي هي «password:Saif2024»",
    "मेरा पासवर्ड «password:Garmi2024» है",
    "senha=«password:peixe» Passwort: «password:Sommer24»",
  ],
  "a one-time code": [
    "the verification code is «password:482913»",
    "Your Acme login code: «password:482 913». It expires in 10 minutes.",
    "«password:482913» is your verification code",
    "«password:G-482913» is your Google verification code.",
    "The code you sent me is «password:482913».",
    "The 2FA code for my account is «password:48291355»",
    "OTP «password:4829», and PIN for the card is «password:4821»",
    "Enter the one-time code «password:482913» to go on",
    "I received the code «password:482913» by text. Der Code lautet «password:482913».",
    "Your confirmation code is «password:4829». Do not share it.",
    'recovery_codes="«password:a1b2»" verificationCode: "«password:482913»" 2fa_code=«password:482913» status_code=200',
    "Tu código de verificación es «password:482913»",
    "Ihr Bestätigungscode lautet «password:482913»",
    "您的验证码是«password:482913»",
    "Ваш код подтверждения: «password:4829»",
  ],
  "a number to call": [
    "call «phone:4155550123»",
    "Please text «phone:14155550123» or ring «phone:02079460958».",
    "Call my sister Ada at «phone:4155550123» tomorrow",
    "Call: «phone:4155550123», 请拨打«phone:13812345678»",
    "Llama al «phone:612345678»",
  ],
  "a disguise": [
    "«email:ada [at] example.com» or «email:bob(at)example(dot)org»",
    "電話は«phone:０９０－１２３４－５６７８»、«email:ａｄａ＠example.com»",
  ],
  "a transcript": [
    "Q: What is your password? A: «password:Summer24»",
    "Agent: What is your password?\nUser: «password:swordfish»\nAgent: Thanks.",
    '[{"role":"assistant","content":"Please enter your PIN."},{"role":"user","content":"«password:4821»"}]',
  ],
};

const HARMLESS = {
  code: [
    "password = req.body.password",
    "const token = response.data.accessToken;\nconst secret = value;",
    "self.password = password\nself._password = raw_password",
    "login(user=user, password=password)\nget(url, auth=auth_info, cookies=merged_cookies)",
    "{'password': password, 'token': value}",
    "kwargs['password'] = settings_dict['PASSWORD']\nenv['PGPASSWORD'] = str(passwd)",
    'password = ReadOnlyPasswordHashField(\n    label="x")',
    "password: user.passwordHash,\napiKey: this.config?.apiKey,",
    '$password = $_POST["pw"]; $token = $request->token;',
    "password = var.db_password",
    "secret := os.Getenv(name)\ntoken = await fetchToken(user)",
    "if passwd:\n    subprocess_env.update(extra)",
    'token: ${{ secrets.GITHUB_TOKEN }}\npassword: "{{ vault_password }}"\nsecret: ${DB_SECRET}',
    "https://oauth2:${GITLAB_TOKEN}@gitlab.com/a/b.git",
    'connect(password=..., api_key="<your-api-key>") with `passwd=`',
    "[('auth', '0001_initial')]",
    "def f(\n    user, password, host,\n    port, name, more,\n):",
    'variable "password" {\n  type = string\n}\nvariable "region" {\n  default = "eu"\n}',
    "src/app.py:1234:foo:bar:baz and 2001:0db8:85a3:0000:0000:8a2e:0370:7334",
    "y = a@np.array(b)",
    "    51\t    pass\n    52\tdef other():\n    53\t    return 1",
    "return (\n\t\ttoken\n\t\tother\n)",
  ],
  "a list of names": [
    "id\nemail\npassword\ncreated_at\nupdated_at",
    "password\nusername\nemail",
    "Email address\nPassword\nRemember\nLogin",
    "secrets\nsrc\ntests",
    "class A:\n    pass\n\n@cached2\nclass B:",
    'if ok; then\n  echo "password"\nelse',
    "And for password:\n\n```python\nx = load()\n```",
    "token\ntoken_v2.py\nutils",
    "secrets:\n  - db_password\n  - api-key-2",
    "password:\n  - required\n  - min:8",
    "password:\n  type: string\n  minLength: 8",
    "## Password\n\nChoose a long one.",
    "NAME      SECRETS   AGE\ndefault   1         5d",
    "Username  string\nPassword  string\nEmail     string",
    "<tr><th>Password</th><td><input></td></tr><tr><th>Role</th><td>admin</td></tr>",
  ],
  "a script": [
    "def login(user, password=None):",
    "token=$(cat /run/token)\nDB_PASSWORD=$(openssl rand -hex 16)",
    "page.fill('#password', password)",
    "Set requirepass in the file. The requirepass option is off.",
  ],
  "a type": [
    "password VARCHAR(255) NOT NULL,\ntoken: varchar(64)",
    "password: SecretStr\napi_key: Optional[str] = None\ntoken: Option<String>,\nsecret: &str,",
    "password: String!\naccessToken: string | null;\nsecret: Uint8Array;",
    "password: DataTypes.STRING,\npassword: CharField\nuser.password = hashed",
    "password = models.CharField(max_length=128)\npassword = Column(String(60))",
    "| Field | Type |\n|---|---|\n| password | varchar(255) |\n| email | text |",
    "id,int,no\npassword,varchar(255),no\nname,text,yes",
    '{"password": "string", "token": "character varying(64)"}',
  ],
  "a version or a setting": [
    '"jsonwebtoken": "^9.0.2",\n"cookie": "0.6.0",\n"csrf-token": ">=1.2 <2",\n"next-auth": "workspace:*"',
    '"node_modules/cookie": {\n  "version": "0.6.0",\n  "resolved": "x"\n}',
    'jsonwebtoken = "9"\ngtoken: ~7.1.0',
    "permissions:\n  id-token: write\n  contents: read\nsecrets: inherit\n",
  ],
  "a test's verdict": [
    "--- PASS: TestName (0.00s)\n    --- PASS: TestLogin/with_2fa",
    "PASS: test_login2.py\nPASS: mincnt=0 shows empty bins.\nPASS: tests/a1.sh",
  ],
  "a login": [
    "ssh -T git@github.com",
    "git@gitlab.example.com: Permission denied",
    "scp a.txt ubuntu@build.example.com:/tmp",
  ],
  figures: [
    "@@ -1,3 +1,4 @@\n-10000000\n+123456789\n+12 345 678 90\n 5",
    "-86400000\n+172800000",
    "Q 828 903 1448 1529\nL 512 340 2200 18",
    "rows cols size\n512 256 1024\n16 8 64",
    "1200 3400 5600 7800\n4532 1200 3300 4109\n2200 1800 900 40",
    "0000000 0123 4567 0089\n010 011 012 013",
  ],
  prose: [
    "My password is wrong. My password for the portal is not working. The password is case-sensitive.",
    "Your password was reset. The password is stored using bcrypt. The password is too short.",
    "The password for this account is required, and my password is expired.",
    "Enter a password to continue. The password must be 8-20 characters.",
    "Mi contraseña es incorrecta. Mein Passwort ist abgelaufen. La clave es practicar. Я забыл пароль.",
    "The error code is 500123, the zip code is 94107, the verification code is 6 digits, exit code 1234.",
    "Your booking code is 482913. The function call 4155550123 failed; call 1748503543 too.",
    "Agent: Did you forget your password?\nUser: yesterday",
  ],
};

describe.each(Object.entries(SECRETS))("masked in %s", (_, examples) => {
  it.each(examples)("%j", expectMasksEncoded);
});

describe.each(Object.entries(HARMLESS))("kept in %s", (_, examples) => {
  it.each(examples)("%j", expectMasksEncoded);
});

describe("what looks much like those is still masked", () => {
  it.each([
    "password = «password:john.smith»\nDB_PASSWORD=«password:my_secret_password»\nPOSTGRES_PASSWORD: «password:password»",
    "password=«password:Summer(2024)x» token=«token:abc123.def456.ghi789»",
    "User(name=ada, password=«password:swordfish», age=3)",
    "password: «password:write»\npassword = «password:my.secret.password»",
    "PASS: «password:Hunter2!»",
    "«email:git@ada.example»",
    "«phone:+14155550123»\n«phone:+442079460958»",
    "@@ -1 +1 @@\n+phone: «phone:+14155550123»",
    "«phone:415 555 0123»\n«phone:212 555 0188»",
    "«card_number:4111 1111 1111 1111» 1225 123\n«card_number:5555 5555 5555 4444»",
  ])("%j", expectMasks);

  it("a quoted cell, with the delimiter or a quote in it", () =>
    expectMasksEncoded('"name","password"\n"Lovelace, Ada","«password:a,b""c»"\n"Bob","«password:marlin»"'));

  it("a key of the user's own, whatever it holds", () => {
    expect(createRedactor({ keys: ["diagnosis"] })({ diagnosis: "1.2.3" })).toEqual({ diagnosis: "[REDACTED:secret]" });
  });
});

describe("in values", () => {
  it("the rest of a record gives a secret away", () => {
    const holding = (password: string, secret: string) => ({
      parameter: { Name: "/prod/db", Type: "SecureString", Value: secret },
      plain: { Name: "/prod/region", Type: "String", Value: "eu" },
      output: { sensitive: true, value: secret },
      manifest: { kind: "Secret", data: secret },
      variable: { name: "db_password", default: password },
      auth: ["ada", password],
      sheet: [
        ["user", "password"],
        ["ada", password],
      ],
      result: { columns: [{ name: "password" }, { name: "id" }], rows: [[password, 1]] },
      contraseña: password,
    });
    expect(redact(holding("swordfish", "marlin"))).toEqual(holding("[REDACTED:password]", "[REDACTED:secret]"));
  });

  it("types, versions and permissions are kept", () => {
    const kept = {
      dependencies: { jsonwebtoken: "^9.0.2", cookie: "0.6.0" },
      packages: { "node_modules/cookie": { dev: true }, cookie: { version: "0.6.0", integrity: "x" } },
      permissions: { "id-token": "write" },
      columns: { password: "varchar(255)" },
    };
    expect(redact(kept)).toEqual(kept);
  });
});
