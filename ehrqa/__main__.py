from ehrqa.cli import main

main()
