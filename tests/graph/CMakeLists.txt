forge_test(graph_test forge_graph)
