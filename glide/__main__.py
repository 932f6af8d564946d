from glide.cli import main

main()
