forge_test(render_test forge_render)
