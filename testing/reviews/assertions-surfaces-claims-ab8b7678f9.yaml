# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: assertions/surfaces/claims.test.ts
line: 76
title: markup must be text everywhere on a page that reads %j
sourceHash: dabfd50a4c8a37fbee646bc0a2ee1662b03e37f1d51ba68fce8c1ece3c1cff09

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: Whether the claim holds or fails on three stand-in pages.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Passing a page that shows the text in one place and renders it as markup in another.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It works on values in memory, so there is nothing to clean up.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
