"""One settings module, steered by SOLOPUP_* environment variables. `environment.py` fills in those not given."""

import os
from importlib.metadata import distribution
from pathlib import Path

import environ
import platformdirs
import tzlocal
from django.core.exceptions import ImproperlyConfigured

from solopup_site.databases import configure_databases
from solopup_site.home import TOKEN_FILE, keep_secret, prepare_home
from solopup_site.queue import configure_queue

# Before numpy loads. Our matrices are small, and idle BLAS threads spin on cores that the user's work needs.
os.environ.update(OPENBLAS_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")

env = environ.Env()
PACKAGE = Path(__file__).parent
# A wheel carries the templates inside the package; a checkout has them at the top.
PAGES = PACKAGE / "templates" if (PACKAGE / "templates").exists() else PACKAGE.parent / "templates"
# For the API docs' files. As an installed app, Ninja would load Pydantic for every command.
NINJA = Path(str(distribution("django-ninja").locate_file("ninja")))

SOLOPUP_HOME = prepare_home()
SOLOPUP_TOKEN = keep_secret(SOLOPUP_HOME / TOKEN_FILE, prefix="solopup_")
SOLOPUP_CAPTURE = env.str("SOLOPUP_CAPTURE", default="auto")
SOLOPUP_OPENING_BYTES = env.int("SOLOPUP_OPENING_BYTES", default=6144)
SOLOPUP_TURN_BYTES = env.int("SOLOPUP_TURN_BYTES", default=1536)
SOLOPUP_DAILY_TOKENS = env.int("SOLOPUP_DAILY_TOKENS", default=200_000)
SOLOPUP_LLM_URL = env.str("SOLOPUP_LLM_URL", default="")
SOLOPUP_LLM_MODEL = env.str("SOLOPUP_LLM_MODEL", default="")
SOLOPUP_LLM_KEY = env.str("SOLOPUP_LLM_KEY", default="")
SOLOPUP_EMBEDDING = env.str("SOLOPUP_EMBEDDING", default="auto")
SOLOPUP_MODEL_CACHE = Path(
    env.str("SOLOPUP_MODEL_CACHE", default=platformdirs.user_cache_dir("solopup-models", appauthor=False))
)
SOLOPUP_ALLOWED_HOSTS = env.list("SOLOPUP_ALLOWED_HOSTS", default=[])

if SOLOPUP_CAPTURE not in ("auto", "ask", "manual"):
    raise ImproperlyConfigured(f"SOLOPUP_CAPTURE must be auto, ask or manual, not {SOLOPUP_CAPTURE!r}.")
if bool(SOLOPUP_LLM_URL) != bool(SOLOPUP_LLM_MODEL):
    raise ImproperlyConfigured("Set both SOLOPUP_LLM_URL and SOLOPUP_LLM_MODEL, or neither.")

DEBUG = False
SECRET_KEY = env.str("SOLOPUP_SECRET_KEY", default="") or keep_secret(SOLOPUP_HOME / "secret-key")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *SOLOPUP_ALLOWED_HOSTS]
CSRF_TRUSTED_ORIGINS = [f"https://{host}" for host in SOLOPUP_ALLOWED_HOSTS]
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 1024 * 1024

DATABASES = configure_databases(SOLOPUP_HOME)
DATABASE_ROUTERS = ["solopup_site.databases.ControlRouter"]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
HUEY = configure_queue(SOLOPUP_HOME)

INSTALLED_APPS = [
    "solopup_site",
    "review",
    "memory",
    "ledger",
    # Without autodiscovery: the admin loads with the URLs, and commands start sooner.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "solopup_site.middleware.refuse_foreign_requests",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "solopup_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [PAGES, NINJA / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [NINJA / "static"]
WHITENOISE_USE_FINDERS = True

AUTHENTICATION_BACKENDS = ["django.contrib.auth.backends.ModelBackend", "sesame.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [{"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"}]
SESAME_MAX_AGE = 300
SESAME_ONE_TIME = True
LOGIN_URL = "/admin/login/"
LOGIN_REDIRECT_URL = "/admin/"
# Cookies ignore the port, so the stock names would clash with the user's own Django projects on localhost.
SESSION_COOKIE_NAME = "solopup_session"
CSRF_COOKIE_NAME = "solopup_csrf"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文"), ("zh-hant", "繁體中文")]
LOCALE_PATHS = [PACKAGE / "locale"]
TIME_ZONE = env.str("SOLOPUP_TIME_ZONE", default="") or tzlocal.get_localzone_name() or "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {message}", "style": "{", "datefmt": "%H:%M:%S"}},
    "handlers": {"terminal": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["terminal"], "level": "WARNING"},
    "loggers": {
        **{name: {"level": "INFO"} for name in ("solopup_site", "review", "memory", "ledger")},
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
