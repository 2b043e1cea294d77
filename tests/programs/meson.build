programs_env = test_env
programs_env.prepend('PATH', meson.project_build_root() / 'engine/tools/regrade', meson.project_build_root() / 'engine/train')
programs_env.prepend('PKG_CONFIG_PATH', meson.project_build_root() / 'meson-uninstalled')
programs_env.prepend('LD_LIBRARY_PATH', meson.project_build_root() / 'engine')

foreach name : ['docs', 'inspect', 'library', 'photos', 'safety', 'video']
  test(name, files(name + '.sh'), suite: 'programs', protocol: 'tap', env: programs_env, timeout: 900,
    depends: [cli, trainer])
endforeach
