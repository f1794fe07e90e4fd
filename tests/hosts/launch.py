"""How to point each host at the scripted model, with telemetry and updates off."""

import json
from dataclasses import dataclass
from pathlib import Path

KEY = "test"


@dataclass
class Launch:
    env: dict[str, str]
    args: list[str]  # in a terminal and without one
    headless: list[str]  # followed by the prompt
    resumed: list[str]  # the same, for one more prompt in the last session


def seed(path: Path, text: str) -> None:
    """Writes a settings file, unless an earlier run in the same home has."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def claude(url: str, home: Path, project: Path) -> Launch:
    trusted = {str(project): {"hasTrustDialogAccepted": True}}
    seed(home / ".claude.json", json.dumps({"hasCompletedOnboarding": True, "projects": trusted}))
    env = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": KEY,
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_ERROR_REPORTING": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return Launch(env, [], ["-p", "--"], ["--continue", "-p", "--"])


def codex(url: str, home: Path, project: Path) -> Launch:
    seed(
        home / ".codex/config.toml",
        "check_for_update_on_startup = false\n"
        "[analytics]\nenabled = false\n"
        "[feedback]\nenabled = false\n"
        f'[projects.{json.dumps(str(project))}]\ntrust_level = "trusted"\n',
    )
    provider = f'{{name="mock", base_url="{url}/v1", env_key="MOCK_KEY", wire_api="responses"}}'
    args = ["-c", 'model_provider="mock"', "-c", f"model_providers.mock={provider}"]
    return Launch({"MOCK_KEY": KEY}, args, ["exec"], ["exec", "resume", "--last"])


def gemini(url: str, home: Path, project: Path) -> Launch:
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    seed(home / ".gemini/settings.json", json.dumps(settings))
    seed(home / ".gemini/trustedFolders.json", json.dumps({str(project): "TRUST_FOLDER"}))
    env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY}
    return Launch(env, ["--model", "gemini-2.5-pro"], ["-p"], ["--resume", "latest", "-p"])


def opencode(url: str, home: Path, project: Path) -> Launch:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
        "models": {"model": {"limit": {"context": 200_000, "output": 8000}}},
    }
    config = {
        "provider": {"mock": provider},
        "model": "mock/model",
        "enabled_providers": ["mock"],
        "share": "disabled",
    }
    env = {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "npm_config_offline": "true",
    }
    return Launch(env, [], ["run"], ["run", "--continue"])


def copilot(url: str, home: Path, project: Path) -> Launch:
    seed(home / ".copilot/config.json", json.dumps({"trustedFolders": [str(project)]}))
    env = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": KEY,
        "COPILOT_MODEL": "gpt-4.1",
    }
    return Launch(env, [], ["-p"], ["--continue", "-p"])


# By the name that ctxdex has for the host. The function has the name of its program.
HOSTS = {
    "claude": claude,
    "codex": codex,
    "copilot-cli": copilot,
    "gemini": gemini,
    "opencode": opencode,
}
