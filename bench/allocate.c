// Builds and frees binary trees of strings: little but allocation, on ever changing call paths.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Node Node;
struct Node {
  Node *left, *right;
  char *label;
};

__attribute__((noinline)) static Node *grow(int depth) {
  Node *node = malloc(sizeof *node);
  if (!node)
    abort();
  node->label = strdup(&"a label of some length"[depth]);
  node->left = depth ? grow(depth - 1) : NULL;
  node->right = depth ? grow(depth - 1) : NULL;
  return node;
}

__attribute__((noinline)) static size_t fell(Node *node) {
  if (!node)
    return 0;
  size_t length = strlen(node->label) + fell(node->left) + fell(node->right);
  free(node->label);
  free(node);
  return length;
}

int main(void) {
  enum { DEPTH = 12, ROUNDS = 300 };
  size_t length = 0;
  for (int round = 0; round < ROUNDS; round++)
    length += fell(grow(DEPTH));
  printf("%zu\n", length);
  return 0;
}
