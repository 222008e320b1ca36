from neatrumble_client.launch import Launch
from neatrumble_client.screens import join


def test_a_name_typed_on_the_join_screen_is_the_one_on_the_menu(user):
    user.app.show(Launch(discovery=False)._home())
    user.fill("Name", "Al")
    user.click("Join a game")
    user.see("Al")
    user.fill("Name", " Ann  Lee ")
    user.click("Back")
    user.see("Ann Lee")
    assert user.app.preferences.name == "Ann Lee"


def test_a_code_given_without_an_address_is_not_asked_for_again(user, monkeypatch):
    asked = []
    monkeypatch.setattr(Launch, "_run", lambda _, first: user.app.show(first(user.app)))
    monkeypatch.setattr(join, "Joining", lambda app, *given: asked.extend(given) or app.screen)
    Launch(discovery=False).join("", "k7m2xq", watch=False)
    user.fill("Address", "127.0.0.1")
    user.click("Join")
    assert asked[:2] == ["127.0.0.1", "k7m2xq"]
